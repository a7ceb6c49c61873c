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
build/gen/sea.deps:
	$(SEA) --depfile $@
build/gen/ice.deps:
	$(ICE) --depfile $@
include build/gen/sea.deps build/gen/ice.deps
-include build/model.d $(OBJECTS:.o=.d)
