from memory.models.episodes import Episode, party_tag
from memory.models.profiles import Profile
from memory.models.searches import MAX_QUERY_LENGTH, Search

__all__ = ["MAX_QUERY_LENGTH", "Episode", "Profile", "Search", "party_tag"]
