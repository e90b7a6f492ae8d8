from memory.models.episodes import Episode, party_tag
from memory.models.precedents import Recall
from memory.models.profiles import Profile
from memory.models.reflections import DueReflection, Reflection
from memory.models.searches import MAX_QUERY_LENGTH, Search

__all__ = ["MAX_QUERY_LENGTH", "DueReflection", "Episode", "Profile", "Recall", "Reflection", "Search", "party_tag"]
