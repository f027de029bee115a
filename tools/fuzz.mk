# `make fuzz FUZZ=table FUZZ_SECONDS=60` runs one. An input that fails is left in $(BUILD)/fuzz.
FUZZ ?= $(patsubst fuzz_%,%,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_SECONDS ?= 300

.PHONY: fuzz
fuzz:
	@tools/setup.sh build fuzz
	@cmake -S . -B $(BUILD)/fuzz -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=clang \
		-DLAYERWISE_FUZZ=ON -DLAYERWISE_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-O1 -g1"
	@cmake --build $(BUILD)/fuzz --target $(addprefix fuzz_,$(FUZZ))
	@for name in $(FUZZ); do \
		mkdir -p $(BUILD)/fuzz/corpus/$$name; \
		$(BUILD)/fuzz/programs/fuzz_$$name $(BUILD)/fuzz/corpus/$$name tests/fuzz/seeds/$$name \
			-max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=10 -malloc_limit_mb=256 \
			-verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix=$(BUILD)/fuzz/$$name- || exit; \
	done
