package io.millrace.server.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.primitives.Bytes;
import io.millrace.api.InvalidJobException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/// Creates a server's TLS context from PEM files.
public final class PemTlsContext {
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----[^-]*+-----END CERTIFICATE-----");
    private static final Pattern PRIVATE_KEY =
            Pattern.compile("-----BEGIN (?<algorithm>RSA |EC )?PRIVATE KEY-----(?<base64>[A-Za-z0-9+/=\\s]++)-----END");
    private static final int DER_OCTET_STRING = 0x04;
    private static final int DER_SEQUENCE = 0x30;
    private static final byte[] DER_ZERO = {0x02, 0x01, 0x00};

    private PemTlsContext() {}

    /// Reads a certificate chain that starts with the server's certificate, and its unencrypted key in PKCS #8, PKCS #1
    /// or SEC 1 format. Both may be in one file.
    public static SSLContext read(Path certificateFile, Path keyFile) {
        Certificate[] chain = readChain(certificateFile);
        Matcher keyBlock = PRIVATE_KEY.matcher(readFile(keyFile));
        if (!keyBlock.find()) {
            throw new InvalidJobException(
                    "The file %s has no unencrypted PEM private key. To decrypt one, run: openssl pkey -in FILE -out NEW_FILE"
                            .formatted(keyFile));
        }
        try {
            PublicKey publicKey = chain[0].getPublicKey();
            byte[] der = Base64.getMimeDecoder().decode(keyBlock.group("base64"));
            PrivateKey key = KeyFactory.getInstance(publicKey.getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(
                            keyBlock.group("algorithm") == null ? der : toPkcs8(der, publicKey)));
            verifyKeyPair(key, publicKey);
            return createContext(key, chain);
        } catch (GeneralSecurityException | IOException | IllegalArgumentException _) {
            // The exception's message may quote a part of the key.
            throw new InvalidJobException(
                    "The key in %s is invalid, or does not belong to the first certificate in %s. Use an RSA, EC or EdDSA key, and put its certificate first."
                            .formatted(keyFile, certificateFile));
        }
    }

    private static Certificate[] readChain(Path file) {
        String blocks = CERTIFICATE
                .matcher(readFile(file))
                .results()
                .map(block -> block.group() + "\n")
                .collect(joining());
        if (blocks.isEmpty()) {
            throw new InvalidJobException(
                    "The file %s has no PEM certificate. Expected a line -----BEGIN CERTIFICATE-----.".formatted(file));
        }
        try {
            return CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(blocks.getBytes(UTF_8)))
                    .toArray(Certificate[]::new);
        } catch (CertificateException e) {
            throw new InvalidJobException("The certificate in %s is invalid: %s".formatted(file, e.getMessage()));
        }
    }

    private static String readFile(Path file) {
        try (InputStream input = Files.newInputStream(file)) {
            return new String(input.readNBytes(MAX_FILE_BYTES), UTF_8);
        } catch (IOException e) {
            throw new InvalidJobException("Cannot read the PEM file %s (%s)."
                    .formatted(file, e.getClass().getSimpleName()));
        }
    }

    /// Wraps a PKCS #1 or SEC 1 key. Its algorithm identifier is the first element of the encoded public key.
    private static byte[] toPkcs8(byte[] key, PublicKey publicKey) {
        byte[] publicDer = publicKey.getEncoded();
        int start = 2 + (publicDer[1] < 0 ? publicDer[1] & 0x7F : 0);
        byte[] algorithm = Arrays.copyOfRange(publicDer, start, start + 2 + (publicDer[start + 1] & 0x7F));
        return encodeDer(DER_SEQUENCE, Bytes.concat(DER_ZERO, algorithm, encodeDer(DER_OCTET_STRING, key)));
    }

    private static byte[] encodeDer(int tag, byte[] content) {
        int length = content.length;
        byte[] header = length < 0x80
                ? new byte[] {(byte) tag, (byte) length}
                : length < 0x100
                        ? new byte[] {(byte) tag, (byte) 0x81, (byte) length}
                        : new byte[] {(byte) tag, (byte) 0x82, (byte) (length >> 8), (byte) length};
        return Bytes.concat(header, content);
    }

    /// Otherwise a wrong key would only be noticed as a failed handshake in each client.
    private static void verifyKeyPair(PrivateKey privateKey, PublicKey publicKey) throws GeneralSecurityException {
        var signature = Signature.getInstance(
                switch (publicKey.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> publicKey.getAlgorithm();
                });
        signature.initSign(privateKey);
        signature.update(DER_ZERO);
        byte[] signed = signature.sign();
        signature.initVerify(publicKey);
        signature.update(DER_ZERO);
        if (!signature.verify(signed)) {
            throw new GeneralSecurityException("The private key does not match the public key.");
        }
    }

    private static SSLContext createContext(PrivateKey key, Certificate[] chain)
            throws GeneralSecurityException, IOException {
        var password = new char[0];
        var keyStore = KeyStore.getInstance("PKCS12");
        keyStore.load(null, null);
        keyStore.setKeyEntry("server", key, password, chain);
        var keyManagers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keyManagers.init(keyStore, password);
        var context = SSLContext.getInstance("TLS");
        context.init(keyManagers.getKeyManagers(), null, null);
        return context;
    }
}
