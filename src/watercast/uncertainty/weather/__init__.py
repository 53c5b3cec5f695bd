"""Weather that is not known. Whatever the cause, it is a set of *futures*, each run through the models.

`futures` makes the set: from the members of an ensemble, from the `season`'s own past where a forecast is
missing, and from the `rain_error` about a single forecast. `mixture` joins the models' answers to them.
"""
