"""What are the characters of a value, and where does it end?"""
