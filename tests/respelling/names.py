"""Makes new names: ones that say nothing, and ones that suggest a meaning that they do not have."""

import re
from itertools import count

from respelling.vocabulary import is_reserved

MISLEADING = {
    "hip": ("hip", "chip", "is_hip", "use_hip", "ownership"),
    "char": ("char", "chart", "to_char", "recharge"),
    "log": ("log", "catalog", "log_error", "logits"),
    "lane": ("lane", "lane_id", "plane", "my_lane"),
    "tid": ("tid", "tidy", "local_tid", "centroid_tid"),
    "sync": ("sync", "sync_all", "async_step"),
    "half": ("half", "behalf", "half_way"),
    "warp_size": ("warp_size", "max_warp_size"),
}
_TELLING = re.compile("|".join((*MISLEADING, "warp", "prop", "thread", "device", "mask", "major")), re.I)
# No header declares these globally, so they need no number to keep them apart.
_SAFE_ALONE = ("lane", "lane_id", "tid", "local_tid", "warp_size", "is_hip", "use_hip", "catalog", "chart")


class Names:
    def __init__(self, random, taken):
        self._random = random
        self._taken = set(taken)

    def fresh(self, instead_of="", macro=False):
        """Returns a name that is not in use. One that replaces a telling name tells nothing."""
        choose = self._random.choice
        if _TELLING.search(instead_of) or self._random.random() < 0.15:
            stem = choose(("q", "zed", "thing", "foo_bar"))
        else:
            stem = choose(choose(list(MISLEADING.values())))
        name = choose((stem, stem.upper(), stem.title().replace("_", "")))
        # A macro would also replace the parameters of that name in later headers.
        if macro or stem not in _SAFE_ALONE or not self._is_free(name):
            name = next(filter(self._is_free, (f"{name}_{number}" for number in count(101))))
        self._taken.add(name)
        return name

    def _is_free(self, name):
        return name not in self._taken and not is_reserved(name)
