"""Problems on which to test surrogates: analytic functions and a rotor."""

from testfunctions.catalogue import SUITES, get, names
from testfunctions.instances import instance
from testfunctions.records import DrawnTable, FixedTable, Function

__all__ = ["SUITES", "DrawnTable", "FixedTable", "Function", "get", "instance", "names"]
