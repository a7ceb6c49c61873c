CC = mpicc
CFLAGS = -O2
SEA = halogen ../sea.yaml -o build/gen
ICE = halogen ../ice.yaml -o build/gen --no-runtime

SOURCES := $(filter %.c, $(shell $(SEA) --list-outputs; $(ICE) --list-outputs))
OBJECTS := $(patsubst %.c, %.o, $(filter-out build/gen/check/% build/gen/bench/%, $(SOURCES)))

build/model: build/model.o $(OBJECTS)
	$(CC) -pthread $^ -lm -o $@

vpath model.c ..
build/model.o: model.c
	$(CC) $(CFLAGS) -MMD -MP -Ibuild/gen -c $< -o $@
$(OBJECTS): CPPFLAGS = -MMD -MP

# Make brings an included file up to date first, and then starts again.
build/sea.d:
	$(SEA) --depfile $@
build/ice.d:
	$(ICE) --depfile $@
include build/sea.d build/ice.d
-include build/model.d $(OBJECTS:.o=.d)
