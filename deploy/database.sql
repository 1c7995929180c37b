-- For psql, as a superuser, with DATABASE_PASSWORD in the environment. callmem itself must not be a superuser, whom
-- row-level security would not hold.
\getenv password DATABASE_PASSWORD
CREATE ROLE callmem LOGIN PASSWORD :'password';
CREATE DATABASE callmem OWNER callmem;
\connect callmem
CREATE EXTENSION vector;
