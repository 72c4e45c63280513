CREATE TABLE IF NOT EXISTS orders (id BIGINT, amount INT, domain TEXT);
