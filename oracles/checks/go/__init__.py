"""Go's formatter and `go vet`."""
