NBP = 25
SPLIT_I = 2
SPLIT_J = 2
BUILD = build/$(NBP)-$(SPLIT_I)-$(SPLIT_J)
HALOGEN = halogen
MPICC = mpicc
CFLAGS = -O2

$(BUILD)/shallow_water: $(wildcard *.c *.h) mesh.yaml
	mkdir -p $(BUILD)
	sed 's/nbp: .*}/nbp: $(NBP), split: [$(SPLIT_I), $(SPLIT_J)]}/' mesh.yaml > $(BUILD)/mesh.yaml
	$(HALOGEN) $(BUILD)/mesh.yaml -o $(BUILD)/gen
	MPICC='$(MPICC)' CFLAGS='$(CFLAGS)' ninja -C $(BUILD)/gen libwater.a
	$(MPICC) $(CFLAGS) -pthread -DSPLIT_I=$(SPLIT_I) -I$(BUILD)/gen *.c $(BUILD)/gen/libwater.a -lm -o $@
