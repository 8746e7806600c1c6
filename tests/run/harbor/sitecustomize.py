"""Harbor's Python loads this as it starts. Collecting garbage would be a fifth of a short run's time."""

import gc

gc.disable()
