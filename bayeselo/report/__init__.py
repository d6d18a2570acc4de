"""Figures and self-contained pages. They are given tables, and import no model."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["figures"])
