import sys
from pathlib import Path

# `installers` is in the checkout but not in the installed package.
sys.path.append(str(Path(__file__).resolve().parents[2]))
