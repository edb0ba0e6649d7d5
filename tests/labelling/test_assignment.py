from goldcase.labelling.assignment import assign, turns
from goldcase.schemas.manifest import Entry
from goldcase.schemas.settings import Labelling


def test_a_fifth_of_every_cell_goes_to_two_people():
    entries = [
        Entry.model_construct(id=str(number), intent=str(number % 4), state="all", added_in="v1.0")
        for number in range(100)
    ]
    assigned = assign(entries, Labelling(labellers=["ana", "ben", "cy"]))
    assert sorted(int(case_id) % 4 for case_id, people in assigned.items() if len(set(people)) == 2) == sorted(
        [0, 1, 2, 3] * 5
    )
    for entry, turn in zip(entries, turns(entries), strict=True):
        entry.deal = turn
    assert assign(entries[1:], Labelling(labellers=["ana", "ben", "cy"])).items() <= assigned.items()
