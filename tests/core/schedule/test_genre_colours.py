from daypart.core.schedule.genre_colours import get_hue_index


def test_titles_without_a_genre_keep_their_colours_when_others_get_one():
    names = [f"Title {number}" for number in range(30)]
    before = [get_hue_index(name, "", []) for name in names]
    assert [get_hue_index(name, "", ["Film", "News"]) for name in names] == before
    assert len(set(before)) > 5
    assert {get_hue_index(name, "News", ["Film", "News"]) for name in names} == {1}
