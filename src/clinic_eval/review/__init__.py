"""People's ratings of items and labels of replies: the forms that go out, and what comes back."""
