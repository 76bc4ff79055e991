//! Messages as native messaging frames them: four bytes of length, then JSON. The socket uses the same form.

use std::io::{self, ErrorKind};

use serde::{Serialize, de::DeserializeOwned};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// The next frame. A length past `limit` is refused before any of it is read, and leaves the stream unusable.
pub async fn read(stream: &mut (impl AsyncRead + Unpin), limit: usize) -> io::Result<Vec<u8>> {
    let length = stream.read_u32_le().await? as usize;
    if length > limit {
        return Err(io::Error::new(
            ErrorKind::FileTooLarge,
            format!("a message of {length} bytes; the limit is {limit}"),
        ));
    }
    let mut frame = vec![0; length];
    stream.read_exact(&mut frame).await?;
    Ok(frame)
}

pub async fn write(stream: &mut (impl AsyncWrite + Unpin), frame: &[u8]) -> io::Result<()> {
    let length = u32::try_from(frame.len()).map_err(io::Error::other)?;
    stream.write_all(&[&length.to_le_bytes(), frame].concat()).await?;
    stream.flush().await
}

pub async fn receive<T: DeserializeOwned>(stream: &mut (impl AsyncRead + Unpin), limit: usize) -> io::Result<T> {
    serde_json::from_slice(&read(stream, limit).await?).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))
}

pub async fn send(stream: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    write(stream, &serde_json::to_vec(message)?).await
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    fn block_on<T>(future: impl Future<Output = T>) -> T {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(future)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn frames_arrive_whole_however_the_stream_is_cut(sent in vec(vec(any::<u8>(), 0..80), 0..8), piece in 1..20usize) {
            let (mut near, mut far) = tokio::io::duplex(piece);
            let writing = async {
                for frame in &sent {
                    write(&mut near, frame).await.unwrap();
                }
                drop(near);
            };
            let reading = async {
                let mut received = Vec::new();
                while let Ok(frame) = read(&mut far, 80).await {
                    received.push(frame);
                }
                received
            };
            prop_assert_eq!(&block_on(async { tokio::join!(writing, reading).1 }), &sent);
        }

        #[test]
        fn a_frame_is_read_only_if_it_is_complete_and_within_the_limit(length in 0..40u32, body in vec(any::<u8>(), 0..40)) {
            let stream = [&length.to_le_bytes()[..], &body].concat();
            let expected = match body.get(..length as usize) {
                _ if length > 30 => Err(ErrorKind::FileTooLarge),
                frame => frame.map(<[u8]>::to_vec).ok_or(ErrorKind::UnexpectedEof),
            };
            prop_assert_eq!(block_on(read(&mut &stream[..], 30)).map_err(|error| error.kind()), expected);
        }
    }
}
