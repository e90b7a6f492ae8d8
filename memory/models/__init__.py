from memory.models.banks import Banks, Study
from memory.models.episodes import Episode, party_tag
from memory.models.precedents import Recall
from memory.models.profiles import Profile
from memory.models.reflections import DueReflection, Reflection
from memory.models.results import PlayResult
from memory.models.searches import MAX_QUERY_LENGTH, Search

__all__ = [
    "MAX_QUERY_LENGTH",
    "Banks",
    "DueReflection",
    "Episode",
    "PlayResult",
    "Profile",
    "Recall",
    "Reflection",
    "Search",
    "Study",
    "party_tag",
]
