from .real_functions import standard_name as standard_name
from .real_functions import relu, equals
