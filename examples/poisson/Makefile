# make [ORDER=7] [ELEMENTS=4], then: mpiexec -n 2 build/7-4/poisson
ORDER = 7
ELEMENTS = 4
BUILD = build/$(ORDER)-$(ELEMENTS)
HALOGEN = halogen
MPICC = mpicc
CFLAGS = -O2
COMPILE = $(MPICC) $(CFLAGS) -DORDER=$(ORDER) -DELEMENTS=$(ELEMENTS)

$(BUILD)/poisson: solver.c element.c element.h box.h $(BUILD)/mesh.yaml
	$(HALOGEN) $(BUILD)/mesh.yaml -o $(BUILD)/gen
	MPICC='$(MPICC)' CFLAGS='$(CFLAGS)' ninja -C $(BUILD)/gen libpoisson.a
	$(COMPILE) -pthread -I$(BUILD)/gen solver.c element.c $(BUILD)/gen/libpoisson.a -lm -o $@

$(BUILD)/mesh.yaml: mesh.yaml dump_ids.c box.h
	mkdir -p $(BUILD)/ids
	$(COMPILE) dump_ids.c -o $(BUILD)/dump_ids
	$(BUILD)/dump_ids $(BUILD)/ids
	cp mesh.yaml $@
