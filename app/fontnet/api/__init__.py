"""The service layer: every operation as one Python call, shared by `web` and `cli`.

Results are dataclasses and named tuples. `results.to_json_data` gives their one JSON form.
"""
