"""Profiles: a project's own conventions, as data. Those that astport ships are in `mappings/profiles/`."""

from astport.target.profile.naming import Naming
from astport.target.profile.profile import Profile
from astport.target.profile.reader import load_profile

__all__ = ["Naming", "Profile", "load_profile"]
