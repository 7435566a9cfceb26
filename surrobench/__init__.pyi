from .designing import design as design
from .model import Model as Model
from .model import load as load
from .selection import Selection as Selection
from .selection import select as select
from .selection.plan import InputError as InputError
from .suggestion import suggest as suggest
