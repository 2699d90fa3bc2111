package fetch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/jetpinn/jetpinn/internal/table"
)

const timeLimit = 5 * time.Minute

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", table.MaxBytes>>20)

// Get gives the path of a local file with the content at address, whose SHA-256 digest is given in
// hexadecimal. It looks first in dataDir, unless that is empty, for a file with the address's base
// name. Such a file with other content is an error, not a reason to download.
func Get(ctx context.Context, address, digest, dataDir string) (string, error) {
	name, err := baseName(address)
	if err != nil {
		return "", err
	}
	digest = strings.ToLower(strings.TrimSpace(digest))
	if raw, err := hex.DecodeString(digest); err != nil || len(raw) != sha256.Size {
		return "", fmt.Errorf("the sha256 of %s must be 64 hexadecimal digits, as sha256sum prints them", name)
	}
	advice := "download it yourself into a folder DIR, and run with --data DIR"
	if dataDir != "" {
		if _, err := os.Stat(dataDir); err != nil {
			return "", fmt.Errorf("cannot use the --data folder: %w", err)
		}
		local := filepath.Join(dataDir, name)
		err := verifyFile(local, digest)
		if err == nil {
			return local, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("cannot use %s as the file from %s: %w", local, address, err)
		}
		advice = "it is not in " + dataDir + " either; " + advice
	}
	cached, err := throughCache(ctx, address, digest, name)
	if err != nil {
		return "", fmt.Errorf("cannot download %s from %s: %w; %s", name, address, err, advice)
	}
	return cached, nil
}

func baseName(address string) (string, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", fmt.Errorf("%q is not an http or https address; for a local file, use the key file", address)
	}
	name := path.Base(parsed.Path)
	if name == "." || !filepath.IsLocal(name) || strings.Contains(name, `\`) {
		return "", fmt.Errorf("the address %s does not end in a file's name", address)
	}
	return name, nil
}

// throughCache downloads the file unless the cache has it. A damaged copy is replaced.
func throughCache(ctx context.Context, address, digest, name string) (string, error) {
	cache := os.Getenv("JETPINN_CACHE")
	if cache == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("there is no cache folder (set JETPINN_CACHE): %w", err)
		}
		cache = filepath.Join(user, "jetpinn")
	}
	cached := filepath.Join(cache, digest, name)
	if verifyFile(cached, digest) == nil {
		return cached, nil
	}
	return cached, download(ctx, address, digest, cached)
}

func download(ctx context.Context, address, digest, target string) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	// Otherwise net/http would unpack a .gz file served with Content-Encoding, and change its digest.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Unwrap(err) // a *url.Error, which repeats the address
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", response.Status)
	}
	if response.ContentLength > table.MaxBytes {
		return errTooLarge
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o750); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(target), "partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial.Name()) }()
	if err := errors.Join(verify(io.TeeReader(response.Body, partial), digest), partial.Close()); err != nil {
		return err
	}
	return atomic.ReplaceFile(partial.Name(), target)
}

func verifyFile(name, digest string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return verify(file, digest)
}

func verify(content io.Reader, digest string) error {
	hash := sha256.New()
	size, err := io.Copy(hash, io.LimitReader(content, table.MaxBytes+1))
	if err != nil {
		return err
	}
	if size > table.MaxBytes {
		return errTooLarge
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != digest {
		return fmt.Errorf("its SHA-256 is %s, not the expected %s", got, digest)
	}
	return nil
}
