"""The command of a study that `tune` has made. Stored studies name this module."""

from .server import main

main()
