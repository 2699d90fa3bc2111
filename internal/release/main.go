// Release builds an archive of jetpinn for each platform, with their checksums:
//
//	go run ./internal/release [-out dist] [OS/ARCH]...
//
// Run it at the root of a clean checkout. The go command takes the version from the commit's tag.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	out := flag.String("out", "dist", "the folder for the archives")
	flag.Parse()
	if flag.NArg() > 0 {
		platforms = flag.Args()
	}
	if err := release(*out); err != nil {
		log.Fatal(err)
	}
}

func release(out string) error {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		name, archive, err := build(platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o666)
}

// build returns the archive of a folder with the programs, the manual and the licences.
func build(platform string) (name string, archive []byte, err error) {
	stage, err := os.MkdirTemp("", "jetpinn-release-")
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()
	goos, arch, _ := strings.Cut(platform, "/")
	dir, programs, program := filepath.Join(stage, "jetpinn"), []string{"./cmd/jetpinn", "./cmd/jetpinn-mpi"}, "jetpinn"
	if goos == "windows" {
		programs, program = programs[:1], "jetpinn.exe"
	}
	goCommand := func(args ...string) ([]byte, error) {
		command := exec.Command("go", append(args, programs...)...) //nolint:gosec,noctx // The arguments are ours, and Ctrl-C reaches it.
		command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+arch), os.Stderr
		return command.Output()
	}
	if _, err := goCommand("build", "-buildvcs=true", "-trimpath", "-ldflags=-s -w", "-o", dir+string(filepath.Separator)); err != nil {
		return "", nil, err
	}
	modules, err := goCommand("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{else}}go {{.Root}}{{end}}")
	if err != nil {
		return "", nil, err
	}
	if err := addPapers(dir, string(modules)); err != nil {
		return "", nil, err
	}
	info, err := buildinfo.ReadFile(filepath.Join(dir, program))
	if err != nil {
		return "", nil, err
	}
	extension, archive, err := pack(stage, goos == "windows")
	return fmt.Sprintf("jetpinn-%s-%s-%s%s", strings.Trim(info.Main.Version, "()"), goos, arch, extension), archive, err
}

// addPapers copies in the manual, and the licences of the modules, which are given as a path and a folder on each line.
func addPapers(dir, modules string) error {
	copies := map[string]string{"README.md": "README.md", "CHANGELOG.md": "CHANGELOG.md", "LICENSE": "LICENSE"}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(modules))) {
		path, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, _ := os.ReadDir(folder) // The main module's line is empty.
		for _, entry := range entries {
			if name := strings.ToUpper(entry.Name()); !entry.IsDir() && (strings.HasPrefix(name, "LICEN") || name == "COPYING" || name == "NOTICE") {
				copies[filepath.Join("licences", path, entry.Name())] = filepath.Join(folder, entry.Name())
			}
		}
	}
	for to, from := range copies {
		text, err := os.ReadFile(from)
		if to = filepath.Join(dir, to); err != nil {
			return err
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.WriteFile(to, text, 0o666)); err != nil {
			return err
		}
	}
	return os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("docs"))
}

func pack(dir string, asZip bool) (extension string, archive []byte, err error) {
	var packed bytes.Buffer
	if asZip {
		files := zip.NewWriter(&packed)
		err = errors.Join(files.AddFS(os.DirFS(dir)), files.Close())
		return ".zip", packed.Bytes(), err
	}
	compressed := gzip.NewWriter(&packed)
	files := tar.NewWriter(compressed)
	err = errors.Join(files.AddFS(os.DirFS(dir)), files.Close(), compressed.Close())
	return ".tar.gz", packed.Bytes(), err
}
