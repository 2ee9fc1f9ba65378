module support

go 1.22
