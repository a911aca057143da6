use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::TcpListener;
use std::time::Duration;
use std::{fs, thread};

use sha2::{Digest, Sha256};

use super::*;

const BUILD: &str = "greeter-1.0-0";
const SCRIPT: &str = "#!/bin/sh\necho hello\n";

enum Reply {
    Whole(Vec<u8>),
    /// Half of the body, and then the connection closes.
    Cut(Vec<u8>),
    /// Half of the body, and then silence until the client hangs up.
    Stalled(Vec<u8>),
    NotFound,
}

fn package_with(program: &str) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for path in ["bin/unwanted".to_owned(), format!("bin/{program}")] {
        let mut header = tar::Header::new_gnu();
        header.set_size(SCRIPT.len() as u64);
        tar.append_data(&mut header, path, SCRIPT.as_bytes()).unwrap();
    }
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(format!("pkg-{BUILD}.tar.zst"), zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&zstd::encode_all(&*tar.into_inner().unwrap(), 0).unwrap()).unwrap();
    zip.finish().unwrap().into_inner()
}

/// Gives each reply to one request, and refuses connections after the last.
fn serve(replies: Vec<Reply>) -> Channel {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for reply in replies {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
            let (status, length, sent) = match &reply {
                Reply::Whole(body) => (200, body.len(), &body[..]),
                Reply::Cut(body) | Reply::Stalled(body) => (200, body.len(), &body[..body.len() / 2]),
                Reply::NotFound => (404, 0, &[][..]),
            };
            write!(stream, "HTTP/1.1 {status} \r\nContent-Length: {length}\r\nConnection: close\r\n\r\n").unwrap();
            stream.write_all(sent).unwrap();
            if matches!(reply, Reply::Stalled(_)) {
                let _ = stream.read(&mut [0]);
            }
        }
    });
    Channel { url, stall_limit: Duration::from_secs(60) }
}

struct Cache {
    paths: Paths,
    sha256: String,
    _folder: tempfile::TempDir,
}

impl Cache {
    fn expecting(package: &[u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let paths = Paths { home: folder.path().join("home"), cache: folder.path().join("cache") };
        Self { paths, sha256: hex::encode(Sha256::digest(package)), _folder: folder }
    }

    async fn fetch(&self, channel: &Channel) -> Result<PathBuf> {
        let package = Package { build: BUILD, sha256: &self.sha256, programs: &["greeter"] };
        let tool = Tool { name: "greeter", package, release: KIND.release, install_page: "" };
        tool.fetch(channel, &self.paths, &Progress::silent()).await
    }

    /// Everything but the lock.
    fn contents(&self) -> Vec<String> {
        let names = fs::read_dir(tools_dir(&self.paths)).unwrap().map(|entry| entry.unwrap().file_name());
        names.map(|name| name.into_string().unwrap()).filter(|name| !name.ends_with(".lock")).collect()
    }
}

#[tokio::test]
async fn two_racing_fetches_download_once_and_keep_only_the_program() {
    let package = package_with("greeter");
    let cache = Cache::expecting(&package);
    let channel = serve(vec![Reply::Whole(package)]);

    let (first, second) = tokio::try_join!(cache.fetch(&channel), cache.fetch(&channel)).unwrap();

    assert_eq!(first, second);
    assert_eq!(fs::read_to_string(&first).unwrap(), SCRIPT);
    assert!(which::which(&first).is_ok(), "it is not executable");
    assert_eq!(fs::read_dir(first.parent().unwrap()).unwrap().count(), 1);
}

#[tokio::test]
async fn a_failed_download_leaves_nothing_and_the_next_one_works() {
    let package = package_with("greeter");
    for (fault, cause) in [
        (Reply::Whole(package_with("impostor")), "SHA-256"),
        (Reply::Cut(package.clone()), "could not download"),
        (Reply::NotFound, "404"),
    ] {
        let cache = Cache::expecting(&package);
        let channel = serve(vec![fault, Reply::Whole(package.clone())]);

        let error = cache.fetch(&channel).await.unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
        assert!(error.hints[0].contains("PODLAB_CONDA_MIRROR"));
        assert_eq!(cache.contents(), [""; 0]);

        cache.fetch(&channel).await.unwrap();
        assert_eq!(cache.contents(), [BUILD]);
    }
}

#[tokio::test]
async fn a_stalled_download_gives_up() {
    let package = package_with("greeter");
    let cache = Cache::expecting(&package);
    let channel = Channel { stall_limit: Duration::from_millis(100), ..serve(vec![Reply::Stalled(package)]) };

    let error = cache.fetch(&channel).await.unwrap_err();

    assert!(["timed out", "elapsed"].iter().any(|cause| error.cause.contains(cause)), "{error}");
    assert_eq!(cache.contents(), [""; 0]);
}

#[tokio::test]
async fn an_abandoned_download_leaves_nothing() {
    let package = package_with("greeter");
    let cache = Cache::expecting(&package);
    let channel = serve(vec![Reply::Stalled(package)]);

    let mut fetch = Box::pin(cache.fetch(&channel));
    assert!(futures::poll!(&mut fetch).is_pending());
    assert_eq!(cache.contents().len(), 1);
    drop(fetch);

    assert_eq!(cache.contents(), [""; 0]);
}

#[tokio::test]
async fn what_a_killed_process_left_is_swept() {
    let package = package_with("greeter");
    let cache = Cache::expecting(&package);
    fs::create_dir_all(tools_dir(&cache.paths).join(format!(".{BUILD}.partial-old/bin"))).unwrap();

    cache.fetch(&serve(vec![Reply::Whole(package)])).await.unwrap();

    assert_eq!(cache.contents(), [BUILD]);
}

#[tokio::test]
async fn a_package_without_the_program_is_not_cached() {
    let package = package_with("other");
    let cache = Cache::expecting(&package);

    let error = cache.fetch(&serve(vec![Reply::Whole(package)])).await.unwrap_err();

    assert!(error.cause.contains("it has no greeter"), "{error}");
    assert_eq!(cache.contents(), [""; 0]);
}

#[tokio::test]
async fn a_makers_release_is_taken_whole_or_from_its_archive_and_only_with_its_checksum() {
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (path, contents) in [("darwin-arm64/LICENSE", "text"), ("darwin-arm64/greeter", SCRIPT)] {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.len() as u64);
        archive.append_data(&mut header, path, contents.as_bytes()).unwrap();
    }
    let archive = archive.into_inner().unwrap().finish().unwrap();
    for (address, file) in [("a.test/{os}/{arch}/greeter", SCRIPT.into()), ("a.test/{os}-{arch}.tar.gz", archive)] {
        let (folder, sum) = (tempfile::tempdir().unwrap(), hex::encode(Sha256::digest(&file)));
        let release = Release { address, sums: &[("darwin-amd64", "0"), ("darwin-arm64", &sum)] };
        let (program, origin) =
            (folder.path().join("greeter"), serve(vec![Reply::Whole(file.clone()), Reply::Whole(file)]).url);
        let fetch = async |platform| release.fetch(&origin, platform, &program, &Progress::silent()).await;

        assert!(fetch("linux-riscv64").await.unwrap_err().cause.contains("no build of greeter"));
        let wrong = fetch("darwin-amd64").await.unwrap_err().cause;
        assert!(wrong.contains("SHA-256") && wrong.contains("/a.test/darwin") && !wrong.contains('{'), "{wrong}");
        assert!(!program.exists());
        fetch("darwin-arm64").await.unwrap();

        assert_eq!(std::process::Command::new(&program).output().unwrap().stdout, b"hello\n");
    }
}

#[test]
fn each_tool_has_the_same_version_on_all_four_platforms() {
    for tool in [KUBECTL, HELM, KIND, MINIKUBE] {
        let version = tool.package.build.rsplit('-').nth(1).unwrap();
        assert!(tool.release.address.contains(&format!("v{version}")), "{}", tool.name);
        let sums = ["darwin-arm64", "darwin-amd64", "linux-arm64"].map(|platform| tool.release.sum(platform).unwrap());
        assert_eq!(sums.map(|sum| hex::decode(sum).unwrap().len()), [32; 3]);
    }
}
