// Simulate writes the simulated data of the cells and artery cases, and prints the errors of two
// simple predictions for the cells. Its output is the same on every run. From the repository's root:
//
//	go run ./cases/simulate
//
// The README in each folder of cases/data gives the model and its constants.
package main
