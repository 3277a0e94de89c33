"""Profiles: a project's own conventions, as data. Those that astport ships are in `mappings/profiles/`."""

from astport.profile.naming import Naming
from astport.profile.profile import Profile
from astport.profile.reader import load_profile

__all__ = ["Naming", "Profile", "load_profile"]
