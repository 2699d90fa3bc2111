module github.com/jetpinn/jetpinn/examples/embed

go 1.26.0

require github.com/jetpinn/jetpinn v0.0.0

require (
	github.com/agnivade/levenshtein v1.2.2 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

replace github.com/jetpinn/jetpinn => ../..
