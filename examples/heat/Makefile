# `make vendor` writes gen/, which a model would commit. The other targets need no Python.
MPICC = mpicc
CFLAGS = -O2
NVCC = nvcc
# For an MI200. An MI300 needs gfx942, and an MI350 gfx950.
HIP_CHIP = gfx90a
HIPCC = hipcc --offload-arch=$(HIP_CHIP)
# nvcc says where its libraries are.
CUDA_LIBS = $(shell $(NVCC) --dryrun -c -x cu /dev/null 2>&1 | sed -n 's/^.. LIBRARIES=//p') -lcudart
HOST = $(MPICC) $(CFLAGS) -pthread -Igen gen/*.c
SOURCES = $(wildcard *.c *.h *.cu gen/*.* gen/*/*)

build/heat: $(SOURCES) | build
	$(HOST) model.c -lm -o $@

build/heat_cuda: $(SOURCES) | build
	$(NVCC) -O3 -Igen --lib diffuse.cu gen/cuda/*.cu -o build/cuda.a
	$(HOST) gen/device/*.c model_gpu.c build/cuda.a $(CUDA_LIBS) -lstdc++ -lm -o $@

build/heat_hip: $(SOURCES) | build
	cd build && $(HIPCC) -O3 -fPIC -DUSE_HIP -I../gen -c ../diffuse.cu ../gen/hip/*.hip
	$(HOST) -DUSE_HIP gen/device/*.c model_gpu.c build/*.o -lamdhip64 -lstdc++ -lm -o $@

build:
	mkdir $@

.PHONY: vendor
vendor:
	halogen mesh.yaml -o gen --backend cuda,hip
