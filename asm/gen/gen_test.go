package main

import (
	"encoding/binary"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

var generateOnce = sync.OnceValues(generate)

// generated returns the text of the files whose names start with prefix.
func generated(t *testing.T, prefix string) map[string]string {
	t.Helper()
	all, err := generateOnce()
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for name, text := range all {
		if strings.HasPrefix(name, prefix) {
			files[name] = text
		}
	}
	if len(files) == 0 {
		t.Fatalf("no file starts with %q", prefix)
	}
	return files
}

func TestCommittedAssemblyIsCurrent(t *testing.T) {
	for name, text := range generated(t, "") {
		committed, err := os.ReadFile(filepath.Join("..", name))
		if err != nil {
			t.Fatal(err)
		}
		if strings.ReplaceAll(string(committed), "\r\n", "\n") != text {
			t.Errorf("%s is stale: run go generate ./asm", name)
		}
	}
}

func TestWordsDecodeToTheirComments(t *testing.T) {
	word := regexp.MustCompile(`WORD \$0x([0-9a-f]{8}) // (.*)`)
	for name, text := range generated(t, "neon") {
		matches := word.FindAllStringSubmatch(text, -1)
		if len(matches) == 0 || len(matches) != strings.Count(text, "WORD") {
			t.Fatalf("%s: only %d words have comments", name, len(matches))
		}
		for _, match := range matches {
			bits, _ := strconv.ParseUint(match[1], 16, 32)
			instruction, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, uint32(bits)))
			if got := arm64asm.GNUSyntax(instruction); err != nil || got != match[2] {
				t.Fatalf("%s: %s decodes as %q, %v", name, match[0], got, err)
			}
		}
	}
}

func TestForbiddenRegistersAreUnused(t *testing.T) {
	for prefix, forbidden := range map[string]string{
		"avx2":   `BP|SP|R15|[XY](1[6-9]|[23]\d)|[ZK]\d+`,
		"avx512": `BP|SP|R15`,
		"neon":   `RSP|R1[678]|R2[6-9]|R30`,
	} {
		for name, text := range generated(t, prefix) {
			if register := regexp.MustCompile(`\b(` + forbidden + `)\b`).FindString(text); register != "" {
				t.Errorf("%s uses %s", name, register)
			}
		}
	}
}

func TestTooManyLiveVectorsIsAnError(t *testing.T) {
	for _, target := range targets {
		for _, excess := range []int{0, 1} {
			f := &file{target: target, precision: double}
			f.add("peak", "crowded", func(k *kernel) {
				for _, v := range k.zeros(1, target.vectorRegisters+excess)[0] {
					k.store(k.args.at(0), v)
				}
			})
			if (f.err != nil) != (excess > 0) {
				t.Errorf("%s with %d vectors too many: %v", target.name, excess, f.err)
			}
		}
	}
}

func TestEconomiseKeepsItsTolerance(t *testing.T) {
	const low, high, tolerance = -0.25, 1, 1e-9
	p := economise(func(i int) *big.Rat { return overFactorial(1, i, i) }, low, high, tolerance)
	if len(p) > 9 { // Taylor's series needs 13 terms.
		t.Errorf("%d terms", len(p))
	}
	for x := float64(low); x <= high; x += 1.0 / 256 {
		var y float64
		for i, c := range p {
			y += c * math.Pow(x, float64(i))
		}
		if math.Abs(y-math.Exp(x)) > tolerance {
			t.Fatalf("exp(%v) is %v, want %v", x, y, math.Exp(x))
		}
	}
}
