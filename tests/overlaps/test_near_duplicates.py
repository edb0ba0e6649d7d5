from goldcase.overlaps.near_duplicates import NearDuplicates
from tests.overlaps.samples import REQUEST, SHORT


def test_near_duplicates_of_taken_texts_are_noticed():
    twins = NearDuplicates()
    twins.add(REQUEST)
    twins.add("Where is order 123?")
    assert twins.has(REQUEST.replace("March", "April")) and twins.has("where is order 987654")
    assert not twins.has(SHORT) and not twins.has(REQUEST[:120])
