from .real_functions import Unprotected as Unprotected
from .real_functions import unprotected as unprotected
from .real_functions import PROTECTIONS as RULES, power, divide, ln, sqrt, arcsin
