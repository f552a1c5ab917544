"""The parts of a review: checking sentences, citing them anew, mending them and marking them."""
