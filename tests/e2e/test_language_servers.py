from tests.e2e.client import play, write
from tests.servers import SAMPLES


def test_a_type_error_and_a_broken_stylesheet_reach_the_model_with_their_edits(box):
    samples = [SAMPLES["typescript"], SAMPLES["css"]]
    for sample in samples:
        sample.set_up(box)
    box.oracles("install", check=True)

    typed, styled, *_ = play(box, *(write(box.root / item.path, item.bad) for item in samples))

    assert "cart.ts:3:33 2345 Argument of type 'string'" in typed
    assert "page.css:1:11 css-colonexpected" in styled
