"""Calls Python code for Troth. Slow modules are imported only when the bound code needs them."""
