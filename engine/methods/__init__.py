"""The methods, and the registry that offers them to the calls, the command line, the pages and the tests."""
