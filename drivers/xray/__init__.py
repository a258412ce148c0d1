"""The X-ray unit's export files. The station reads them and never controls the tube."""
