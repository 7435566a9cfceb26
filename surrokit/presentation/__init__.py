"""How tables, figures and pages look, for studies and for `select` alike.

Import from the modules: only `style` loads matplotlib.
"""
