// Builds the worker into the user's module through an overlay, and prints the files that went into it.
// The arguments are the go program, the spec's folder, and the bound files or packages.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

type listed struct {
	Dir, Name, ImportPath                        string
	GoFiles, CgoFiles, EmbedFiles, EmbedPatterns []string
	Module                                       *struct{ Path, Dir, GoMod string }
}

// The kinds of file that a package's folder may add to a build. A constraint in the file says whether it does.
const plainKinds, cgoKinds = "go s h syso", " S sx c cc cpp cxx hh hpp hxx m f F for f90 swig swigcxx"

var here = must(os.Getwd())
var overlay = map[string]string{}

func must[T any](value T, err error) T {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	return value
}

// lay makes the go command see a file that is not there.
func lay(path, text string) {
	overlay[path] = filepath.Join(here, fmt.Sprint("laid", len(overlay)))
	must(0, os.WriteFile(overlay[path], []byte(text), 0o644))
}

func run(folder, verb string, arguments ...string) []byte {
	path := filepath.Join(here, "overlay.json")
	must(0, os.WriteFile(path, must(json.Marshal(map[string]any{"Replace": overlay})), 0o644))
	command := exec.Command(os.Args[1], append([]string{verb, "-buildvcs=false", "-overlay", path}, arguments...)...)
	command.Dir, command.Stderr = folder, os.Stderr
	return must(command.Output())
}

func list(folder string, arguments ...string) (packages []listed) {
	printed := run(folder, "list", append([]string{"-json=Dir,Name,ImportPath,GoFiles,CgoFiles,EmbedFiles,EmbedPatterns,Module"}, arguments...)...)
	for decoder := json.NewDecoder(bytes.NewReader(printed)); decoder.More(); {
		var one listed
		must(0, decoder.Decode(&one))
		packages = append(packages, one)
	}
	return packages
}

// locate gives a folder to run in, and the package as it is named from there.
func locate(reference string) (folder, pattern string) {
	folder = reference
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(os.Args[2], folder)
	}
	if info, err := os.Stat(folder); err != nil {
		return os.Args[2], reference
	} else if !info.IsDir() {
		folder = filepath.Dir(folder)
	}
	for above := folder; above != filepath.Dir(above); above = filepath.Dir(above) {
		if _, err := os.Stat(filepath.Join(above, "go.mod")); err == nil {
			return folder, "."
		}
	}
	lay(filepath.Join(folder, "go.mod"), "module bound\n\ngo 1.22\n")
	return folder, "."
}

func within(folder string, names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

// inputs gives the files that went into a package, and what else could change it.
func inputs(one listed) (sources, watched []string) {
	sources = within(one.Dir, slices.Concat(one.GoFiles, one.CgoFiles, one.EmbedFiles)...)
	home, kinds := os.DirFS(one.Dir), plainKinds
	if len(one.CgoFiles) > 0 {
		kinds += cgoKinds
	}
	for _, kind := range strings.Fields(kinds) {
		watched = append(watched, filepath.Join(one.Dir, "*."+kind))
		if files := within(one.Dir, must(fs.Glob(home, "*."+kind))...); kind == "go" {
			watched = append(watched, slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") })...)
		} else {
			sources = append(sources, files...)
		}
	}
	for _, pattern := range one.EmbedPatterns {
		top, _, _ := strings.Cut(strings.TrimPrefix(pattern, "all:"), "/")
		if strings.ContainsAny(top, "*?[") {
			watched = append(watched, one.Dir)
		}
		for _, match := range must(fs.Glob(home, top)) {
			must(0, fs.WalkDir(home, match, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() {
					watched = append(watched, filepath.Join(one.Dir, path))
				}
				return err
			}))
		}
	}
	return sources, watched
}

func main() {
	references, packages := map[string][]string{}, map[string]listed{}
	var first listed
	for _, reference := range os.Args[3:] {
		folder, pattern := locate(reference)
		all := list(folder, "-deps", pattern)
		bound := all[len(all)-1]
		if bound.Module == nil {
			must(0, fmt.Errorf("%s is not a package of this module", reference))
		}
		references[bound.Dir] = append(references[bound.Dir], reference)
		if first.Dir == "" || bound.Name == "main" {
			first = bound
		}
		for _, one := range all {
			packages[one.Dir] = one
		}
	}
	home, worker := filepath.Join(first.Module.Dir, "trothworker"), first.Module.Path+"/trothworker"
	for _, path := range must(filepath.Glob("worker/*.go")) {
		// The constraint lets the worker use a later Go than the module does.
		lay(filepath.Join(home, filepath.Base(path)), "//go:build go1.22\n\n"+string(must(os.ReadFile(path))))
	}
	sources, watched := []string{}, within(first.Module.Dir, "go.mod", "go.sum", "go.work", "../go.work", "vendor/modules.txt")
	entry := fmt.Sprintf("package main\nimport trothworker %q\n", worker)
	for _, one := range packages {
		// A downloaded module's go.mod is kept apart from its code. A vendored one has neither go.mod nor folder.
		if one.Module == nil || one.Module.Dir != "" && filepath.Dir(one.Module.GoMod) != one.Module.Dir {
			continue
		}
		own, others := inputs(one)
		sources, watched = append(sources, own...), slices.Concat(watched, others, []string{one.Module.GoMod})
		if one.Module.Dir == first.Module.Dir {
			code := within(one.Dir, slices.Concat(one.GoFiles, one.CgoFiles)...)
			lay(filepath.Join(one.Dir, "zz_troth1.go"), index(one.Name, worker, references[one.Dir], code))
		}
		if references[one.Dir] != nil && one.Name != "main" {
			entry += fmt.Sprintf("import _ %q\n", one.ImportPath)
		}
	}
	// Serving from the last init keeps a command's own main from running.
	entry += "func init() { trothworker.Serve() }\n"
	program := first.Dir
	if first.Name != "main" {
		program, entry = filepath.Join(first.Dir, "trothmain"), entry+"func main() {}\n"
	}
	lay(filepath.Join(program, "zz_troth2.go"), entry)
	run(first.Dir, "build", "-ldflags=-s -w", "-o", filepath.Join(here, "program"), program)
	slices.Sort(sources)
	slices.Sort(watched)
	must(0, json.NewEncoder(os.Stdout).Encode(map[string][]string{"sources": sources, "watched": watched, "readable": {}}))
}
