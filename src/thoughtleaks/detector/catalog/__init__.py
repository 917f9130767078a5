"""All that the detector knows of providers and formats, as data. No other code names a key or a type."""
