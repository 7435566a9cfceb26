"""Problems on which to test surrogates: analytic functions and a rotor."""

from testfunctions.catalogue import SUITES, get, names
from testfunctions.instances import instance
from testfunctions.records import FixedTable, Function

__all__ = ["SUITES", "FixedTable", "Function", "get", "instance", "names"]
