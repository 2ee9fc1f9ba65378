module troth.invalid/worker

go 1.22
