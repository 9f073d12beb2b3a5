"""The default method: a small timing test at each of many places, each checked against chance."""
