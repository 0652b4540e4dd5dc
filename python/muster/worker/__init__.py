"""What runs beside the user's function, on each slot of each node.

It travels with the job under another name, so it imports only from itself, the standard library and NumPy.
"""
