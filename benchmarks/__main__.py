import sys
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

found = [module.name for module in iter_modules([str(Path(__file__).parent)])]
for name in sys.argv[1:] or [name for name in found if not name.startswith("_")]:
    benchmark = import_module(f"benchmarks.{name}")
    print(f"\n## {name}\n{benchmark.__doc__.splitlines()[0]}", flush=True)
    benchmark.main()
