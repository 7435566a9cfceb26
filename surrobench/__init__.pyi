from .model import Model as Model
from .modelfile import load as load
from .selection import Selection as Selection
from .selection import select as select
from .suggestion import suggest as suggest
