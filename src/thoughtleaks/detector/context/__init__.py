"""What does the text around a value call it?"""
