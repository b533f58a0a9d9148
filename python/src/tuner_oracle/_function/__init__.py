"""Getting a function into other processes, and running it there."""
