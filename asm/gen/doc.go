// Command gen writes the assembly of package asm into the parent folder.
//
// Each kernel is described once over the
// vocabulary of the machine interface, which amd64.go and arm64.go implement. Vector registers are
// virtual until listing.go allocates them. Nothing is ever spilled: a kernel that does not fit the
// register file is an error. Arguments are found by the names that the compiler puts in go_asm.h.
package main
