"""`./run gpu`: start.py provides what the machine lacks, and bench.py runs the stages."""
