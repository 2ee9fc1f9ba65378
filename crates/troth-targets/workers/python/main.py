"""Troth's Python worker. The code is in a package so that it starts from bytecode."""

from troth_worker.serve import serve

serve()
